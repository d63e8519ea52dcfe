# Every API replica reports the same figures for the whole service, so each rule takes their max and not their sum.
# `namespace` and `job` keep two installations apart. tests/dashboard/alerts_test.yaml has a case for each rule.
groups:
  - name: pagemill
    rules:
      - alert: PagemillBacklogWithNoWorker
        expr: max by (namespace, job) (pagemill_bottleneck{code="no_worker"}) == 1
        # Long enough for an autoscaler to bring up a GPU node from none.
        for: 20m
        labels:
          severity: critical
        annotations:
          summary: Documents are waiting, and no worker is ready to read them.
          description: >-
            The dashboard and `pagemill status` say which kind of worker is missing, and why one that is running is
            not ready.

      - alert: PagemillBacklogStalled
        expr: |
          max by (namespace, job) (pagemill_backlog_pages) > 0
          and sum by (namespace, job) (rate(pagemill_pages_total[5m])) == 0
          unless max by (namespace, job) (pagemill_bottleneck{code="no_worker"}) == 1
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: Workers are ready, but no page is being finished.
          description: >-
            {{ $value }} pages are waiting. Check that the workers can reach the store and their engine; their logs
            have the cause.

      - alert: PagemillGpuStarved
        expr: |
          max by (namespace, job) (pagemill_gpu_busy_ratio) < 0.5
          and max by (namespace, job) (pagemill_pool_backlog{pool="gpu"})
            > max by (namespace, job) (pagemill_stage_capacity{stage="read"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The GPUs are mostly idle, though more pages are waiting than they can hold.
          description: >-
            They are {{ $value | humanizePercentage }} busy. The dashboard's first sentence says whether CPU workers or
            replicas are short.

      - alert: PagemillPagesFailing
        # One damaged file on a quiet day should wake nobody, hence the count beside the share.
        expr: |
          max by (namespace, job) (increase(pagemill_pages_total{outcome="failed"}[15m]))
            / sum by (namespace, job) (max by (namespace, job, outcome) (increase(pagemill_pages_total[15m]))) > 0.05
          and max by (namespace, job) (increase(pagemill_pages_total{outcome="failed"}[15m])) >= 5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Pages are failing.
          description: >-
            {{ $value | humanizePercentage }} of pages failed in the last 15 minutes. The dashboard lists their
            documents under Failed, with each page's error.

      - alert: PagemillWorkerUnhealthy
        expr: max by (namespace, job, pool) (pagemill_workers{health="unhealthy"}) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A worker is running but takes no pages.
          description: >-
            Unhealthy {{ $labels.pool }} workers: {{ $value }}. The dashboard's Workers page gives the reason.

      - alert: PagemillRedisDown
        expr: max by (namespace, job) (pagemill_redis_up) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No API replica can reach Redis.
          description: Uploads are refused and no page is dispatched. Work resumes by itself once Redis is back.
