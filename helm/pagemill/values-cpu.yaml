# No GPUs: every page is read in mode `fast`, by one process for each CPU.

cpuWorker:
  pods: 4
  autoscaling: { minPods: 1, maxPods: 32, pagesPerPod: 400 }
  resources:
    requests: { cpu: 4, memory: 6Gi }
    limits: { cpu: 4, memory: 8Gi }
