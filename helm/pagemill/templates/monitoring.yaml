{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
{{- $monitor := . }}
{{- range include "pagemill.pools" $ | fromJson | keys | sortAlpha | concat (list "api") }}
{{- if ne . "api" }}
---
apiVersion: v1
kind: Service
metadata: {{- include "pagemill.metadata" (list $ .) | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "pagemill.selector" (list $ .) | nindent 4 }}
  ports:
    - { name: metrics, port: 9100, targetPort: metrics }
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "pagemill.metadata" (list $ .) | nindent 2 }}
    {{- with $monitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "pagemill.selector" (list $ .) | nindent 6 }}
  endpoints:
    - path: /metrics
      interval: {{ $monitor.interval }}
      {{- if eq . "api" }}
      port: http
      authorization:
        credentials: { name: {{ include "pagemill.internalSecret" $ | quote }}, key: monitor-key }
      {{- else }}
      port: metrics
      {{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "pagemill.metadata" (list $ "alerts") | nindent 2 }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- end }}

{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "pagemill.metadata" (list $ "dashboard") | nindent 2 }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  pagemill.json: {{ $.Files.Get "files/grafana-dashboard.json" | toJson }}
{{- end }}
{{- end }}
