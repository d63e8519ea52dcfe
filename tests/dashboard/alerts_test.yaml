# For `promtool test rules`. `ALERTS` shows every alert that fires, so each case also
# proves that the others stay silent.
rule_files:
  - ../../helm/pagemill/files/alerts.yaml

tests:
  - name: a backlog with no worker fires once for two API replicas, but not while a GPU node starts
    interval: 1m
    input_series:
      - { series: 'pagemill_bottleneck{instance="a", code="no_worker"}', values: 1x30 }
      - { series: 'pagemill_bottleneck{instance="b", code="no_worker"}', values: 1x30 }
      - { series: 'pagemill_backlog_pages{instance="a"}', values: 40x30 }
      - { series: 'pagemill_pages_total{instance="a", outcome="done"}', values: 7x30 }
    promql_expr_test:
      - { expr: &firing 'count by (alertname, namespace) (ALERTS{alertstate="firing"})', eval_time: 16m }
      - expr: *firing
        eval_time: 25m
        exp_samples: [{ labels: '{alertname="PagemillBacklogWithNoWorker"}', value: 1 }]

  - name: a backlog that does not move fires, and one that moves or is empty does not
    interval: 1m
    input_series:
      - { series: 'pagemill_backlog_pages{namespace="stuck"}', values: 40x30 }
      - { series: 'pagemill_pages_total{namespace="stuck", outcome="done"}', values: 7x30 }
      - { series: 'pagemill_backlog_pages{namespace="moving"}', values: 40x30 }
      - { series: 'pagemill_pages_total{namespace="moving", outcome="done"}', values: 0+1x30 }
      - { series: 'pagemill_backlog_pages{namespace="idle"}', values: 0x30 }
      - { series: 'pagemill_pages_total{namespace="idle", outcome="done"}', values: 7x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
        exp_samples: [{ labels: '{alertname="PagemillBacklogStalled", namespace="stuck"}', value: 1 }]

  - name: GPUs are starved only if they idle while there is work enough to fill them
    interval: 1m
    input_series:
      - { series: 'pagemill_gpu_busy_ratio{namespace="starved"}', values: 0.2x30 }
      - { series: 'pagemill_pool_backlog{namespace="starved", pool="gpu"}', values: 5000x30 }
      - { series: 'pagemill_stage_capacity{namespace="starved", stage="read"}', values: 256x30 }
      - { series: 'pagemill_gpu_busy_ratio{namespace="quiet"}', values: 0.2x30 }
      - { series: 'pagemill_pool_backlog{namespace="quiet", pool="gpu"}', values: 30x30 }
      - { series: 'pagemill_stage_capacity{namespace="quiet", stage="read"}', values: 256x30 }
      - { series: 'pagemill_gpu_busy_ratio{namespace="full"}', values: 0.9x30 }
      - { series: 'pagemill_pool_backlog{namespace="full", pool="gpu"}', values: 5000x30 }
      - { series: 'pagemill_stage_capacity{namespace="full", stage="read"}', values: 256x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="PagemillGpuStarved", namespace="starved"}', value: 1 }]

  - name: failing pages fire when they are both many and a large share, however many API replicas report them
    interval: 1m
    input_series:
      - { series: 'pagemill_pages_total{namespace="failing", instance="a", outcome="done"}', values: 0+90x30 }
      - { series: 'pagemill_pages_total{namespace="failing", instance="a", outcome="failed"}', values: 0+10x30 }
      - { series: 'pagemill_pages_total{namespace="failing", instance="b", outcome="done"}', values: 0+90x30 }
      - { series: 'pagemill_pages_total{namespace="failing", instance="b", outcome="failed"}', values: 0+10x30 }
      - { series: 'pagemill_pages_total{namespace="busy", outcome="done"}', values: 0+1000x30 }
      - { series: 'pagemill_pages_total{namespace="busy", outcome="failed"}', values: 0+10x30 }
      - { series: 'pagemill_pages_total{namespace="quiet", outcome="done"}', values: 0x30 }
      - { series: 'pagemill_pages_total{namespace="quiet", outcome="failed"}', values: 0x10 2x19 }
    alert_rule_test:
      - alertname: PagemillPagesFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { namespace: failing, severity: warning }
            exp_annotations:
              summary: Pages are failing.
              description: >-
                10% of pages failed in the last 15 minutes. The dashboard lists their documents under Failed, with each
                page's error.

  - name: a worker that stays unhealthy fires, and one that is starting does not
    interval: 1m
    input_series:
      - { series: 'pagemill_workers{namespace="sick", pool="gpu", health="unhealthy"}', values: 1x30 }
      - { series: 'pagemill_workers{namespace="new", pool="gpu", health="unhealthy"}', values: 0x30 }
      - { series: 'pagemill_workers{namespace="new", pool="gpu", health="starting"}', values: 1x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="PagemillWorkerUnhealthy", namespace="sick"}', value: 1 }]

  - name: Redis is down only when no API replica reaches it
    interval: 1m
    input_series:
      - { series: 'pagemill_redis_up{instance="a"}', values: 0x20 }
      - { series: 'pagemill_redis_up{instance="b"}', values: 1x9 0x10 }
    promql_expr_test:
      - { expr: *firing, eval_time: 9m }
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="PagemillRedisDown"}', value: 1 }]
