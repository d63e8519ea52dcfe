{{- define "pagemill.ingressAnnotations" -}}
{{- $upload := .Values.api.settings.max_upload_bytes | default .Values.settings.max_upload_bytes | default 536870912 -}}
# Above the API's own limit, so that the refusal is the API's and says why.
nginx.ingress.kubernetes.io/proxy-body-size: {{ add (div (int64 $upload) 1048576) 2 }}m
# Uploads, events and downloads are streamed.
nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
nginx.ingress.kubernetes.io/proxy-buffering: "off"
# A request may wait an hour for its document.
nginx.ingress.kubernetes.io/proxy-read-timeout: "3660"
nginx.ingress.kubernetes.io/proxy-send-timeout: "3660"
{{- end -}}

{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "pagemill.metadata" (list $ "api") | nindent 2 }}
  annotations: {{- merge (deepCopy .annotations) (include "pagemill.ingressAnnotations" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }} }
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: {{ quote .path }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "pagemill.name" $ }}-api
                port: { name: http }
{{- end }}
{{- end }}
