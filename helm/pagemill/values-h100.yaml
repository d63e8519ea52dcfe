# An H100, or another card with 48 GB or more: four replicas on each, or three larger ones on the lean path.

gpuWorker:
  enabled: true
  pods: 1
  autoscaling: { minPods: 0, maxPods: 8, pagesPerPod: 3000 }
  resources:
    requests: { cpu: 12, memory: 36Gi }
    limits: { cpu: 16, memory: 36Gi }
  sharedMemory: 4Gi

# One of these pods for each GPU pod, and never fewer than two without KEDA.
cpuWorker:
  pods: 2
  autoscaling: { minPods: 1, maxPods: 8, pagesPerPod: 3000 }
  resources:
    requests: { cpu: 4, memory: 4Gi }
    limits: { cpu: 4, memory: 8Gi }

# Every page passes through these three.
redis:
  resources:
    requests: { cpu: 1, memory: 2Gi }
imageRedis:
  resources:
    requests: { cpu: 500m }
store:
  bundled:
    volume: { size: 500Gi }
    resources:
      requests: { cpu: 1, memory: 2Gi }
