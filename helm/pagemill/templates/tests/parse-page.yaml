apiVersion: v1
kind: Pod
metadata:
  {{- include "pagemill.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "pagemill.podBasics" . | nindent 2 }}
  restartPolicy: Never
  {{- with .Values.api.nodeSelector }}
  nodeSelector: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with .Values.api.tolerations }}
  tolerations: {{- toYaml . | nindent 4 }}
  {{- end }}
  containers:
    - name: test
      image: {{ include "pagemill.cpuImage" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command: [python, -c]
      args:
        - | {{- .Files.Get "files/parse_page.py" | nindent 10 }}
      env:
        - { name: PAGEMILL_SERVER, value: {{ include "pagemill.apiUrl" . | quote }} }
        {{- include "pagemill.fromSecret" (list "PAGEMILL_API_KEY" (include "pagemill.keysSecret" .) (first .Values.auth.keys)) | nindent 8 }}
      resources:
        requests: { cpu: 100m, memory: 256Mi }
        limits: { cpu: 1, memory: 512Mi }
      {{- include "pagemill.containerSecurity" . | nindent 6 }}
      volumeMounts:
        - { name: tmp, mountPath: /tmp }
  volumes:
    - { name: tmp, emptyDir: {} }
