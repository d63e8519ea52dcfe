{{/*
Names, labels and small facts about the values.
A helper that takes a list takes the root context first, and then a part such as "api" or "redis".
A helper that answers a question gives "true" or nothing.
*/}}

{{/* Short enough that the longest suffix, and a StatefulSet's revision hash, still fit in a label. */}}
{{- define "pagemill.name" -}}
{{- $name := ternary .Release.Name (printf "%s-pagemill" .Release.Name) (contains "pagemill" .Release.Name) -}}
{{- $name = .Values.fullnameOverride | default $name -}}
{{- if gt (len $name) 40 -}}
{{- $name = printf "%s-%s" (trunc 33 $name | trimSuffix "-") (sha256sum $name | trunc 6) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{- define "pagemill.releaseLabels" -}}
app.kubernetes.io/name: pagemill
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "pagemill.selector" -}}
{{ include "pagemill.releaseLabels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "pagemill.metadata" -}}
{{- $ := first . -}}
name: {{ include "pagemill.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "pagemill.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end -}}

{{- define "pagemill.keysSecret" -}}
{{ .Values.auth.existingSecret | default (printf "%s-keys" (include "pagemill.name" .)) }}
{{- end -}}

{{- define "pagemill.internalSecret" -}}
{{ .Values.auth.existingInternalSecret | default (printf "%s-internal" (include "pagemill.name" .)) }}
{{- end -}}

{{- define "pagemill.apiUrl" -}}
http://{{ include "pagemill.name" . }}-api.{{ .Release.Namespace }}.svc:{{ .Values.service.port }}
{{- end -}}

{{/* A string or a number, as it was written. Printed plainly, 1000000 from a values file would be 1e+06. */}}
{{- define "pagemill.written" -}}
{{ toJson . | trimAll "\"" }}
{{- end -}}

{{- define "pagemill.tag" -}}
{{ include "pagemill.written" (.Values.image.tag | default .Chart.AppVersion) }}
{{- end -}}

{{- define "pagemill.cpuImage" -}}
{{ .Values.image.repository }}:{{ include "pagemill.tag" . }}
{{- end -}}

{{- define "pagemill.gpuImage" -}}
{{- $tag := .Values.image.gpuTag | default (printf "%s-gpu" (include "pagemill.tag" .)) -}}
{{ .Values.image.gpuRepository | default .Values.image.repository }}:{{ include "pagemill.written" $tag }}
{{- end -}}

{{/* The pools of workers, by part. */}}
{{- define "pagemill.pools" -}}
{{- $pools := dict "cpu-worker" .Values.cpuWorker -}}
{{- if .Values.gpuWorker.enabled }}{{ $_ := set $pools "gpu-worker" .Values.gpuWorker }}{{ end -}}
{{ toJson $pools }}
{{- end -}}

{{- define "pagemill.usesGpus" -}}
{{- $engine := .Values.gpuWorker.settings.engine | default .Values.settings.engine | default "vllm" -}}
{{- if and .Values.gpuWorker.enabled (ne $engine "openai") }}true{{ end -}}
{{- end -}}

{{- define "pagemill.runsImageRedis" -}}
{{- if and .Values.gpuWorker.enabled .Values.imageRedis.enabled (not .Values.imageRedis.existingSecret) }}true{{ end -}}
{{- end -}}

{{/* A Kubernetes quantity, such as 500m or 1.5Gi, as a whole number of thousandths. */}}
{{- define "pagemill.thousandths" -}}
{{- $written := include "pagemill.written" . -}}
{{- $unit := regexFind "[A-Za-z]*$" $written -}}
{{- $units := dict "m" 0.001 "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{ mulf (trimSuffix $unit $written) (get $units $unit) 1000 | int64 }}
{{- end -}}

{{- define "pagemill.bytes" -}}
{{ div (include "pagemill.thousandths" .) 1000 }}
{{- end -}}
