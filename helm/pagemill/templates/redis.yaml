{{- $servers := dict -}}
{{- if not .Values.redis.existingSecret }}{{ $_ := set $servers "redis" .Values.redis }}{{ end -}}
{{- if include "pagemill.runsImageRedis" . }}{{ $_ := set $servers "image-redis" .Values.imageRedis }}{{ end -}}
{{- range $part, $redis := $servers }}
{{- $persists := eq $part "redis" }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "pagemill.metadata" (list $ $part) | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "pagemill.name" $ }}-{{ $part }}
  selector:
    matchLabels: {{- include "pagemill.selector" (list $ $part) | nindent 6 }}
  template:
    {{- include "pagemill.pod" (list $ $part $redis) | nindent 4 }}
      containers:
        - name: redis
          image: {{ $redis.image | quote }}
          command: [redis-server]
          args: [
            --bind, 0.0.0.0, --port, "6379", --requirepass, $(REDISCLI_AUTH),
            --dir, /data, --save, "", --appendonly, {{ ternary "yes" "no" $persists | quote }},
            --maxmemory, {{ div (mul (include "pagemill.bytes" $redis.resources.limits.memory) 3) 4 | quote }},
            --maxmemory-policy, noeviction,
          ]
          env:
            {{- include "pagemill.fromSecret" (list "REDISCLI_AUTH" (include "pagemill.internalSecret" $) "redis-password") | nindent 12 }}
          ports:
            - { name: redis, containerPort: 6379 }
          readinessProbe:
            exec: { command: [redis-cli, -e, -p, "6379", ping] }
            periodSeconds: 5
            timeoutSeconds: 5
          # Not a ping, which fails for as long as Redis loads its file.
          livenessProbe:
            tcpSocket: { port: redis }
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml $redis.resources | nindent 12 }}
          {{- include "pagemill.containerSecurity" $ | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - name: data
          {{- if $persists }}
          {{- include "pagemill.claimed" (list $ $part $redis.volume) | nindent 10 }}
          {{- else }}
          emptyDir: {}
          {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "pagemill.metadata" (list $ $part) | nindent 2 }}
spec:
  selector: {{- include "pagemill.selector" (list $ $part) | nindent 4 }}
  ports:
    - { name: redis, port: 6379, targetPort: redis }
{{- end }}
