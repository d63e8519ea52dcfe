{{- /* Takes the root context and a list of parts. */ -}}
{{- define "pagemill.podsOf" -}}
podSelector:
  matchLabels: {{- include "pagemill.releaseLabels" (first .) | nindent 4 }}
  matchExpressions:
    - { key: app.kubernetes.io/component, operator: In, values: {{ last . | toJson }} }
{{- end -}}

{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $workers := list "cpu-worker" "gpu-worker" }}
{{- $app := include "pagemill.podsOf" (list $ (prepend $workers "api")) }}
{{- $data := include "pagemill.podsOf" (list $ (list "redis" "image-redis" "store")) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "pagemill.metadata" (list $ "data") | nindent 2 }}
spec:
  {{- $data | nindent 2 }}
  # With no rule for egress: they open no connections.
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 6379 }, { port: 8333 }]
      from:
        - {{- $app | nindent 10 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "pagemill.metadata" (list $ "api") | nindent 2 }}
spec:
  {{- include "pagemill.podsOf" (list $ (list "api")) | nindent 2 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8000 }]
      {{- if .apiFrom }}
      from:
        {{- concat .apiFrom .metricsFrom | toYaml | nindent 8 }}
        - {{- include "pagemill.podsOf" (list $ (list "test")) | nindent 10 }}
        {{- if $.Values.keda.enabled }}
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ $.Values.keda.namespace | quote }} }
        {{- end }}
      {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "pagemill.metadata" (list $ "workers") | nindent 2 }}
spec:
  {{- include "pagemill.podsOf" (list $ $workers) | nindent 2 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 9100 }]
      {{- with .metricsFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- with .egress }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "pagemill.metadata" (list $ "egress") | nindent 2 }}
spec:
  {{- $app | nindent 2 }}
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - {{- $data | nindent 10 }}
    {{- toYaml . | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}
