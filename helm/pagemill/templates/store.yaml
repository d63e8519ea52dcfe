{{- if eq .Values.store.type "bundled" -}}
{{- $store := .Values.store.bundled -}}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "pagemill.metadata" (list . "store") | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "pagemill.name" . }}-store
  selector:
    matchLabels: {{- include "pagemill.selector" (list . "store") | nindent 6 }}
  template:
    {{- include "pagemill.pod" (list . "store" $store) | nindent 4 }}
      containers:
        - name: store
          image: {{ $store.image | quote }}
          command: [weed, -logtostderr, server]
          args:
            - -dir=/data
            # SeaweedFS's own services ask for no password, so only S3 listens beyond the pod.
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port=8333
            - -s3.port.iceberg=0
            - -s3.iam=false
            - -master.telemetry=false
            # Many small files on the disk, made as they are needed, so that the disk's size is the only limit.
            - -master.volumeSizeLimitMB=512
            - -volume.max=100000
            - -volume.preStopSeconds=0
          env: {{- include "pagemill.storeLogin" . | nindent 12 }}
          ports:
            - { name: s3, containerPort: 8333 }
          lifecycle:
            # Makes the bucket, the first time.
            postStart:
              exec:
                command:
                  - sh
                  - -c
                  - |
                    ask() { echo "$1" | timeout 30 weed -logtostderr shell -master=127.0.0.1:9333; }
                    for attempt in $(seq 60); do
                      ask s3.bucket.list | grep -qw pagemill && exit 0
                      ask "s3.bucket.create -name pagemill"
                      sleep 2
                    done
                    exit 1
          startupProbe:
            httpGet: { path: /healthz, port: s3 }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: s3 }
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{- toYaml $store.resources | nindent 12 }}
          {{- include "pagemill.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: data
          {{- include "pagemill.claimed" (list . "store" $store.volume) | nindent 10 }}
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: {{- include "pagemill.metadata" (list . "store") | nindent 2 }}
spec:
  selector: {{- include "pagemill.selector" (list . "store") | nindent 4 }}
  ports:
    - { name: s3, port: 8333, targetPort: s3 }
{{- end }}
