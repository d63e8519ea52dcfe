{{/* What pods have in common. These take the root context, a part and that part's values. */}}

{{/* A pod's metadata, and the start of its spec. */}}
{{- define "pagemill.pod" -}}
{{- $ := index . 0 }}{{ $part := index . 1 }}{{ $values := index . 2 -}}
metadata:
  labels:
    {{- include "pagemill.selector" (list $ $part) | nindent 4 }}
    {{- with $values.podLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with $values.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- include "pagemill.podBasics" $ | nindent 2 }}
  {{- with $values.priorityClassName }}
  priorityClassName: {{ . | quote }}
  {{- end }}
  {{- with $values.nodeSelector }}
  nodeSelector: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with $values.tolerations }}
  tolerations: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- $avoided := ternary (include "pagemill.offSpotNodes" $ | fromYaml) dict (eq (toString $values.avoidSpotNodes) "true") }}
  {{- with merge (deepCopy $values.affinity) $avoided }}
  affinity: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end -}}

{{- define "pagemill.podBasics" -}}
automountServiceAccountToken: false
{{- /* A Service named pagemill would otherwise set PAGEMILL_PORT to tcp://... */}}
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- end -}}

{{- define "pagemill.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}

{{/* Each provider has its own label. A node without the label passes. */}}
{{- define "pagemill.offSpotNodes" -}}
nodeAffinity:
  requiredDuringSchedulingIgnoredDuringExecution:
    nodeSelectorTerms:
      - matchExpressions:
          - { key: cloud.google.com/gke-spot, operator: NotIn, values: ["true"] }
          - { key: cloud.google.com/gke-preemptible, operator: NotIn, values: ["true"] }
          - { key: eks.amazonaws.com/capacityType, operator: NotIn, values: [SPOT] }
          - { key: karpenter.sh/capacity-type, operator: NotIn, values: [spot] }
          - { key: kubernetes.azure.com/scalesetpriority, operator: NotIn, values: [spot] }
{{- end -}}

{{- define "pagemill.spread" -}}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "pagemill.selector" . | nindent 8 }}
{{- end -}}

{{- define "pagemill.serviceAccount" -}}
{{ .Values.serviceAccount.existingName | default (printf "%s-app" (include "pagemill.name" .)) }}
{{- end -}}

{{/* The volumes of the API and the workers. Uploads, exports and cached sources pass through /tmp. */}}
{{- define "pagemill.volumes" -}}
- { name: tmp, emptyDir: {} }
{{- if eq .Values.store.type "volume" }}
- name: store
  {{- include "pagemill.claimed" (list . "files" .Values.store.volume) | nindent 2 }}
{{- end }}
{{- with .Values.volumes }}{{ toYaml . | nindent 0 }}{{ end }}
{{- end -}}

{{- define "pagemill.volumeMounts" -}}
- { name: tmp, mountPath: /tmp }
{{- if eq .Values.store.type "volume" }}
- { name: store, mountPath: /store }
{{- end }}
{{- with .Values.volumeMounts }}{{ toYaml . | nindent 0 }}{{ end }}
{{- end -}}

{{- define "pagemill.claimed" -}}
persistentVolumeClaim:
  claimName: {{ (index . 2).existingClaim | default (printf "%s-%s" (include "pagemill.name" (index . 0)) (index . 1)) | quote }}
{{- end -}}
