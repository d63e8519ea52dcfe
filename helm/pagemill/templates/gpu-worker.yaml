{{- $gpu := .Values.gpuWorker -}}
{{- if $gpu.enabled -}}
{{- $usesGpus := include "pagemill.usesGpus" . -}}
{{- $resources := deepCopy $gpu.resources -}}
{{- if $usesGpus }}{{ $_ := set $resources.limits $gpu.gpuResource 1 }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "pagemill.metadata" (list . "gpu-worker") | nindent 2 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ $gpu.pods }}
  {{- end }}
  # An old pod leaves before its successor comes, so a rollout needs no spare GPU.
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 25% }
  # The start, and a new node and the image before it.
  progressDeadlineSeconds: {{ add $gpu.startupSeconds 900 }}
  selector:
    matchLabels: {{- include "pagemill.selector" (list . "gpu-worker") | nindent 6 }}
  template:
    {{- include "pagemill.pod" (list . "gpu-worker" $gpu) | nindent 4 }}
      serviceAccountName: {{ include "pagemill.serviceAccount" . }}
      {{- if and $usesGpus $gpu.runtimeClassName }}
      runtimeClassName: {{ $gpu.runtimeClassName | quote }}
      {{- end }}
      terminationGracePeriodSeconds: {{ add $gpu.drainSeconds 5 }}
      containers:
        - name: gpu-worker
          image: {{ include (ternary "pagemill.cpuImage" "pagemill.gpuImage" (empty $usesGpus)) . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [pagemill, worker, gpu]
          {{- include "pagemill.env" (list . $gpu (include "pagemill.gpuEnv" .)) | nindent 10 }}
          ports:
            - { name: metrics, containerPort: 9100 }
          # Ready means that every replica's engine answers, and has read the canary correctly.
          startupProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: {{ div (add $gpu.startupSeconds 4) 5 }}
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 5
          # The worker restarts a dead engine by itself. This fails once that has stopped helping.
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{- toYaml $resources | nindent 12 }}
          {{- include "pagemill.containerSecurity" . | nindent 10 }}
          volumeMounts:
            {{- include "pagemill.volumeMounts" . | nindent 12 }}
            - { name: shm, mountPath: /dev/shm }
            - { name: cache, mountPath: /cache }
            {{- if $gpu.weights.existingClaim }}
            - { name: weights, mountPath: /weights, readOnly: true }
            {{- end }}
      volumes:
        {{- include "pagemill.volumes" . | nindent 8 }}
        - name: shm
          emptyDir: { medium: Memory, sizeLimit: {{ $gpu.sharedMemory }} }
        - name: cache
          {{- if eq $gpu.cache.type "volume" }}
          {{- include "pagemill.claimed" (list . "cache" $gpu.cache) | nindent 10 }}
          {{- else }}
          emptyDir: { sizeLimit: {{ $gpu.cache.size }} }
          {{- end }}
        {{- with $gpu.weights.existingClaim }}
        - name: weights
          persistentVolumeClaim: { claimName: {{ quote . }}, readOnly: true }
        {{- end }}
{{- end }}
