{{- if not .Values.serviceAccount.existingName -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "pagemill.metadata" (list . "app") | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
