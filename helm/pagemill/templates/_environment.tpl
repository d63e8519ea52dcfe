{{/* The variables of the API and the workers. */}}

{{/* Takes a variable, a Secret and one of its entries. */}}
{{- define "pagemill.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: { name: {{ index . 1 | quote }}, key: {{ index . 2 | quote }} }
{{- end -}}

{{/*
Takes the root context, a part's values, and the variables that the chart gives that part alone.
A name may come only once, so each variable replaces an earlier one of its name, in that one's place.
*/}}
{{- define "pagemill.env" -}}
{{- $ := index . 0 }}{{ $values := index . 1 -}}
{{- $chart := printf "%s\n%s" (include "pagemill.sharedEnv" $) (index . 2) | fromYamlArray -}}
{{- $shared := include "pagemill.settingsEnv" $.Values.settings | fromYamlArray -}}
{{- $own := include "pagemill.settingsEnv" $values.settings | fromYamlArray -}}
{{- $names := list }}{{ $variables := dict -}}
{{- range concat $chart $shared $.Values.env $own $values.env -}}
{{- $names = append $names .name }}{{ $_ := set $variables .name . -}}
{{- end -}}
env:
  {{- range uniq $names }}
  - {{ get $variables . | toJson }}
  {{- end }}
{{- end -}}

{{/* JSON keeps 1000000 from becoming 1e+06. Kubernetes reads $$ as $, and $(NAME) as a variable. */}}
{{- define "pagemill.settingsEnv" -}}
{{- range $name, $value := . }}
{{- if not (kindIs "invalid" $value) }}
{{- if kindIs "slice" $value }}{{ $value = join "," $value }}{{ end }}
{{- if not (kindIs "string" $value) }}{{ $value = toJson $value }}{{ end }}
- { name: PAGEMILL_{{ upper $name }}, value: {{ replace "$" "$$" $value | toJson }} }
{{- end }}
{{- end }}
{{- end -}}

{{- define "pagemill.sharedEnv" -}}
{{- $name := include "pagemill.name" . }}{{ $internal := include "pagemill.internalSecret" . -}}
- { name: HOME, value: /tmp }
- { name: PAGEMILL_DATA_DIR, value: /tmp/pagemill }
- { name: PAGEMILL_HOST, value: 0.0.0.0 }
{{- if .Values.gpuWorker.enabled }}
- { name: PAGEMILL_MODEL, value: {{ .Values.gpuWorker.model }} }
{{- end }}

{{- if or (not .Values.redis.existingSecret) (include "pagemill.runsImageRedis" .) }}
{{ include "pagemill.fromSecret" (list "REDIS_PASSWORD" $internal "redis-password") }}
{{- end }}
{{- if .Values.redis.existingSecret }}
{{ include "pagemill.fromSecret" (list "PAGEMILL_REDIS_URL" .Values.redis.existingSecret "url") }}
{{- else }}
- { name: PAGEMILL_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@{{ $name }}-redis:6379/0" }
{{- end }}
{{- if .Values.imageRedis.existingSecret }}
{{ include "pagemill.fromSecret" (list "PAGEMILL_IMAGE_REDIS_URL" .Values.imageRedis.existingSecret "url") }}
{{- else if include "pagemill.runsImageRedis" . }}
- { name: PAGEMILL_IMAGE_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@{{ $name }}-image-redis:6379/0" }
{{- end }}

{{- if eq .Values.store.type "bundled" }}
- { name: PAGEMILL_STORE_URL, value: "s3://pagemill" }
- { name: AWS_ENDPOINT_URL, value: "http://{{ $name }}-store:8333" }
- { name: AWS_REGION, value: us-east-1 }
{{ include "pagemill.storeLogin" . }}
{{- else if eq .Values.store.type "volume" }}
- { name: PAGEMILL_STORE_URL, value: /store }
{{- else }}
- { name: PAGEMILL_STORE_URL, value: {{ .Values.store.s3.url | quote }} }
{{- with .Values.store.s3.endpoint }}
- { name: AWS_ENDPOINT_URL, value: {{ quote . }} }
{{- end }}
{{- with .Values.store.s3.region }}
- { name: AWS_REGION, value: {{ quote . }} }
{{- end }}
{{- with .Values.store.s3.existingSecret }}
{{ include "pagemill.fromSecret" (list "AWS_ACCESS_KEY_ID" . "AWS_ACCESS_KEY_ID") }}
{{ include "pagemill.fromSecret" (list "AWS_SECRET_ACCESS_KEY" . "AWS_SECRET_ACCESS_KEY") }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "pagemill.storeLogin" -}}
- { name: AWS_ACCESS_KEY_ID, value: pagemill }
{{ include "pagemill.fromSecret" (list "AWS_SECRET_ACCESS_KEY" (include "pagemill.internalSecret" .) "store-password") }}
{{- end -}}

{{- define "pagemill.webhookEnv" -}}
{{ include "pagemill.fromSecret" (list "PAGEMILL_WEBHOOK_SECRET" (include "pagemill.internalSecret" .) "webhook-secret") }}
{{- end -}}

{{- define "pagemill.apiEnv" -}}
{{- $secret := include "pagemill.keysSecret" . }}{{ $keys := list "monitor:$(MONITOR_KEY)" }}{{ $adminKeys := list -}}
- { name: PAGEMILL_PORT, value: "8000" }
{{ include "pagemill.webhookEnv" . }}
{{ include "pagemill.fromSecret" (list "MONITOR_KEY" (include "pagemill.internalSecret" .) "monitor-key") }}
{{- range $number, $name := concat .Values.auth.keys .Values.auth.adminKeys }}
{{ include "pagemill.fromSecret" (list (printf "KEY_%d" $number) $secret $name) }}
{{- $key := printf "%s:$(KEY_%d)" $name $number }}
{{- if has $name $.Values.auth.keys }}{{ $keys = append $keys $key }}{{ else }}{{ $adminKeys = append $adminKeys $key }}{{ end }}
{{- end }}
- { name: PAGEMILL_API_KEYS, value: {{ join "," $keys | quote }} }
{{- with $adminKeys }}
- { name: PAGEMILL_ADMIN_KEYS, value: {{ join "," . | quote }} }
{{- end }}
{{- if and .Values.ingress.enabled (ne .Values.ingress.path "/") }}
- { name: PAGEMILL_PATH_PREFIX, value: {{ .Values.ingress.path | quote }} }
{{- end }}
{{- end -}}

{{/* Takes a pool's values. */}}
{{- define "pagemill.workerEnv" -}}
- { name: PAGEMILL_WORKER_PORT, value: "9100" }
- { name: PAGEMILL_DRAIN_SECONDS, value: {{ .drainSeconds | quote }} }
{{- end -}}

{{- define "pagemill.cpuEnv" -}}
{{ include "pagemill.workerEnv" .Values.cpuWorker }}
{{ include "pagemill.webhookEnv" . }}
{{- end -}}

{{- define "pagemill.gpuEnv" -}}
{{- $gpu := .Values.gpuWorker -}}
{{ include "pagemill.workerEnv" $gpu }}
- { name: HOME, value: /cache }
{{- with $gpu.weights.mirror }}
{{- $hub := $gpu.settings.hub | default $.Values.settings.hub | default "huggingface" }}
- { name: {{ ternary "MODELSCOPE_DOMAIN" "HF_ENDPOINT" (eq $hub "modelscope") }}, value: {{ quote . }} }
{{- end }}
{{- if $gpu.weights.existingClaim }}
- { name: PAGEMILL_WEIGHTS, value: {{ printf "/weights/%s" $gpu.weights.path | clean | quote }} }
- { name: HF_HUB_OFFLINE, value: "1" }
{{- end }}
{{- end -}}
