{{- /* Redis and the store have none. With one pod each, a budget could only stop a node from being drained. */ -}}
{{- if .Values.disruptionBudgets.enabled }}
{{- range include "pagemill.pools" . | fromJson | keys | sortAlpha | concat (list "api") }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "pagemill.metadata" (list $ .) | nindent 2 }}
spec:
  # Rounded up, so one pod may always go.
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "pagemill.selector" (list $ .) | nindent 6 }}
{{- end }}
{{- end }}
