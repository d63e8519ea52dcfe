{{- $cpu := .Values.cpuWorker -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "pagemill.metadata" (list . "cpu-worker") | nindent 2 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ $cpu.pods }}
  {{- end }}
  selector:
    matchLabels: {{- include "pagemill.selector" (list . "cpu-worker") | nindent 6 }}
  template:
    {{- include "pagemill.pod" (list . "cpu-worker" $cpu) | nindent 4 }}
      {{- include "pagemill.spread" (list . "cpu-worker") | nindent 6 }}
      serviceAccountName: {{ include "pagemill.serviceAccount" . }}
      terminationGracePeriodSeconds: {{ add $cpu.drainSeconds 5 }}
      containers:
        - name: cpu-worker
          image: {{ include "pagemill.cpuImage" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [pagemill, worker, cpu]
          {{- include "pagemill.env" (list . $cpu (include "pagemill.cpuEnv" .)) | nindent 10 }}
          ports:
            - { name: metrics, containerPort: 9100 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{- toYaml $cpu.resources | nindent 12 }}
          {{- include "pagemill.containerSecurity" . | nindent 10 }}
          volumeMounts: {{- include "pagemill.volumeMounts" . | nindent 12 }}
      volumes: {{- include "pagemill.volumes" . | nindent 8 }}
