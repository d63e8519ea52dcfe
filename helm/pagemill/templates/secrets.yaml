{{- /* An entry that the cluster already has is kept, so each is generated only once. */ -}}
{{- $secrets := dict -}}
{{- if not .Values.auth.existingSecret -}}
{{- $keys := dict -}}
{{- range concat .Values.auth.keys .Values.auth.adminKeys }}{{ $_ := set $keys . (randAlphaNum 40) }}{{ end -}}
{{- $_ := set $secrets "keys" $keys -}}
{{- end -}}
{{- if not .Values.auth.existingInternalSecret -}}
{{- $internal := dict "webhook-secret" (printf "whsec_%s" (randBytes 24)) -}}
{{- range list "monitor-key" "redis-password" "store-password" }}{{ $_ := set $internal . (randAlphaNum 40) }}{{ end -}}
{{- $_ := set $secrets "internal" $internal -}}
{{- end -}}
{{- range $part, $fresh := $secrets }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s" (include "pagemill.name" $) $part)).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "pagemill.metadata" (list $ $part) | nindent 2 }}
data:
  {{- range $entry, $value := $fresh }}
  {{ quote $entry }}: {{ get $kept $entry | default (b64enc $value) | quote }}
  {{- end }}
{{- end }}
