{{- /* Not a StatefulSet's claim templates, which an upgrade could not make larger. */ -}}
{{- $store := .Values.store }}{{ $gpu := .Values.gpuWorker }}{{ $claims := dict -}}
{{- if not .Values.redis.existingSecret }}{{ $_ := set $claims "redis" .Values.redis.volume }}{{ end -}}
{{- if eq $store.type "bundled" }}{{ $_ := set $claims "store" $store.bundled.volume }}{{ end -}}
{{- if eq $store.type "volume" }}{{ $_ := set $claims "files" (merge (dict "accessMode" "ReadWriteMany") $store.volume) }}{{ end -}}
{{- if and $gpu.enabled (eq $gpu.cache.type "volume") }}{{ $_ := set $claims "cache" $gpu.cache }}{{ end -}}
{{- range $part, $claim := $claims }}
{{- if not $claim.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "pagemill.metadata" (list $ $part) | nindent 2 }}
  {{- if ne $part "cache" }}
  annotations:
    # Documents outlast an uninstall, and a new install of the same name finds them.
    helm.sh/resource-policy: keep
  {{- end }}
spec:
  accessModes: [{{ $claim.accessMode | default "ReadWriteOnce" }}]
  {{- with $claim.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ $claim.size }} }
{{- end }}
{{- end }}
