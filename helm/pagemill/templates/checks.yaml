{{- /*
Renders nothing. It refuses values that the schema allows one by one, but that cannot work together, and gives every
reason at once.
*/ -}}
{{- $v := .Values }}{{ $gpu := $v.gpuWorker }}{{ $faults := list -}}

{{- /* The image */ -}}
{{- if not $v.image.repository -}}
{{- $faults = append $faults "Name the image, as in --set image.repository=registry.example.com/pagemill." -}}
{{- else if regexMatch "[:@][^/]*$" $v.image.repository -}}
{{- $faults = append $faults "image.repository ends in a tag or a digest. Put that in image.tag." -}}
{{- end -}}
{{- if and (include "pagemill.usesGpus" .) (contains "@" (toString $v.image.tag)) (not $v.image.gpuTag) -}}
{{- $faults = append $faults "image.tag has a digest, which cannot also be the GPU image's. Set image.gpuTag." -}}
{{- end -}}

{{- /* Settings */ -}}
{{- $known := .Files.Get "files/settings.txt" | splitList "\n" -}}
{{- $ownedByChart := dict
  "admin_keys" "auth.adminKeys" "api_keys" "auth.keys" "allow_anonymous" "auth.keys" "data_dir" "volumes"
  "drain_seconds" "a pool's drainSeconds" "engine_api_key" "gpuWorker.env, with valueFrom" "host" "service"
  "image_redis_url" "imageRedis.existingSecret" "model" "gpuWorker.model" "port" "service.port"
  "redis_url" "redis.existingSecret" "store_url" "store" "webhook_secret" "auth.existingInternalSecret"
  "worker_port" "monitoring" -}}
{{- range $path, $settings := dict "" $v.settings "api." $v.api.settings "cpuWorker." $v.cpuWorker.settings "gpuWorker." $gpu.settings -}}
{{- range $name, $_ := $settings -}}
{{- if hasKey $ownedByChart $name -}}
{{- $faults = append $faults (printf "%ssettings.%s is the chart's to set. See %s." $path $name (get $ownedByChart $name)) -}}
{{- else if not (has $name $known) -}}
{{- $faults = append $faults (printf "%ssettings.%s is not a setting. Write a name from docs/settings.md in lower case, without PAGEMILL_." $path $name) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- /* Keys, and Secrets of the operator's. One that does not exist yet may be on its way, and passes. */ -}}
{{- $keys := concat $v.auth.keys $v.auth.adminKeys -}}
{{- if or (has "monitor" $keys) (ne (len $keys) (len (uniq $keys))) -}}
{{- $faults = append $faults "Each name in auth.keys and auth.adminKeys must come once, and `monitor` is taken by KEDA and Prometheus." -}}
{{- end -}}
{{- range list
  (list $v.auth.existingSecret $keys)
  (list $v.auth.existingInternalSecret (list "monitor-key" "webhook-secret" "redis-password" "store-password"))
  (list $v.redis.existingSecret (list "url"))
  (list $v.imageRedis.existingSecret (list "url"))
  (list $v.store.s3.existingSecret (list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY")) -}}
{{- $name := first . -}}
{{- $secret := and $name (lookup "v1" "Secret" $.Release.Namespace $name) -}}
{{- range last . -}}
{{- if and $secret (not (hasKey ($secret.data | default dict) .)) -}}
{{- $faults = append $faults (printf "The Secret %s needs an entry named %s." $name .) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- /* The store and Redis */ -}}
{{- if and (eq $v.store.type "s3") (not $v.store.s3.url) -}}
{{- $faults = append $faults "store.type is s3, so set store.s3.url to s3://bucket/prefix." -}}
{{- end -}}
{{- if and (ne $v.store.type "s3") $v.store.s3.url -}}
{{- $faults = append $faults "store.s3.url is set and would be ignored. Set store.type to s3." -}}
{{- end -}}
{{- $namesVolume := or $v.store.volume.storageClass $v.store.volume.existingClaim -}}
{{- if and (eq $v.store.type "volume") (not $namesVolume) -}}
{{- $faults = append $faults "Every pod mounts a store of type volume, so set store.volume.storageClass to a class with ReadWriteMany, or store.volume.existingClaim." -}}
{{- end -}}
{{- if and (ne $v.store.type "volume") $namesVolume -}}
{{- $faults = append $faults "store.volume is set and would be ignored. Set store.type to volume, or use store.bundled.volume." -}}
{{- end -}}
{{- if and (eq $v.store.type "bundled") (or $v.settings.source_prefixes $v.api.settings.source_prefixes) -}}
{{- $faults = append $faults "source_prefixes are read through the store's S3 endpoint, and the bundled store has none of your buckets. Set store.type to s3." -}}
{{- end -}}
{{- if and $v.imageRedis.existingSecret (not $v.imageRedis.enabled) -}}
{{- $faults = append $faults "imageRedis.existingSecret is set, but imageRedis.enabled is false." -}}
{{- end -}}
{{- $window := $v.settings.image_window_bytes | default 1073741824 | int64 -}}
{{- if and (include "pagemill.runsImageRedis" .) (lt (include "pagemill.bytes" $v.imageRedis.resources.limits.memory | int64) (mul $window 2)) -}}
{{- $faults = append $faults "imageRedis.resources.limits.memory must be twice settings.image_window_bytes, which is 1 GiB by default." -}}
{{- end -}}

{{- /* Scaling */ -}}
{{- range $path, $part := dict "api" $v.api "cpuWorker" $v.cpuWorker "gpuWorker" $gpu -}}
{{- if gt (int $part.autoscaling.minPods) (int $part.autoscaling.maxPods) -}}
{{- $faults = append $faults (printf "%s.autoscaling.minPods is above maxPods." $path) -}}
{{- end -}}
{{- end -}}
{{- if eq (int (ternary $v.cpuWorker.autoscaling.minPods $v.cpuWorker.pods $v.keda.enabled)) 0 -}}
{{- $faults = append $faults "At least one CPU worker must always run: they split pages, assemble documents and send webhooks." -}}
{{- end -}}
{{- if and $v.api.autoscaling.enabled (not (dig "requests" "cpu" "" $v.api.resources)) -}}
{{- $faults = append $faults "api.autoscaling follows a share of the CPU request, so set api.resources.requests.cpu." -}}
{{- end -}}

{{- /* GPU workers */ -}}
{{- if $gpu.enabled -}}
{{- $settings := mergeOverwrite (deepCopy $v.settings) $gpu.settings -}}
{{- if not (include "pagemill.usesGpus" .) -}}
{{- if not $settings.engine_url -}}
{{- $faults = append $faults "The engine is openai, so set gpuWorker.settings.engine_url, such as http://vllm:8000/v1." -}}
{{- end -}}
{{- else -}}
{{- $limits := $gpu.resources.limits -}}
{{- $cpus := div (add (include "pagemill.thousandths" $limits.cpu) 999) 1000 -}}
{{- $replicas := $settings.replicas | default (div $cpus 3 | min 4 | max 1) | int -}}
{{- $tooLittle := lt (include "pagemill.bytes" $limits.memory | int64) (mul $replicas (include "pagemill.bytes" "7Gi")) -}}
{{- if and $tooLittle (ge ($settings.pages_in_flight | default 128 | int) 128) -}}
{{- $faults = append $faults (printf "A GPU pod may run %d replica(s), which need %d GiB, and gpuWorker.resources.limits.memory is %v. Raise it, or lower replicas or pages_in_flight in gpuWorker.settings." $replicas (mul $replicas 7) $limits.memory) -}}
{{- end -}}
{{- if or (hasKey $limits $gpu.gpuResource) (gt (dig "vllm_args" "tensor_parallel_size" 1 $settings | int) 1) -}}
{{- $faults = append $faults "Each GPU pod gets one GPU, which the chart asks for. For more GPUs raise gpuWorker.pods; for a model that spans several, use the engine openai." -}}
{{- end -}}
{{- end -}}
{{- if and $gpu.weights.existingClaim (or $gpu.weights.mirror $settings.weights) -}}
{{- $faults = append $faults "The weights come from gpuWorker.weights.existingClaim, so remove the mirror and the setting weights." -}}
{{- end -}}
{{- if and $gpu.weights.path (not $gpu.weights.existingClaim) -}}
{{- $faults = append $faults "gpuWorker.weights.path is a folder in a volume, so set gpuWorker.weights.existingClaim." -}}
{{- end -}}
{{- if and (eq $gpu.cache.type "pod") (or $gpu.cache.existingClaim $gpu.cache.storageClass) -}}
{{- $faults = append $faults "gpuWorker.cache names a volume that would be ignored. Set gpuWorker.cache.type to volume." -}}
{{- end -}}
{{- $mostPods := ternary $gpu.autoscaling.maxPods $gpu.pods $v.keda.enabled | int -}}
{{- if and (eq $gpu.cache.type "volume") (eq $gpu.cache.accessMode "ReadWriteOnce") (gt $mostPods 1) -}}
{{- $faults = append $faults "GPU pods on different nodes cannot share a ReadWriteOnce cache. Use ReadWriteMany, or gpuWorker.cache.type pod." -}}
{{- end -}}
{{- end -}}

{{- /* The way in, and what must be installed first */ -}}
{{- if and $v.ingress.enabled (not $v.ingress.host) -}}
{{- $faults = append $faults "ingress.enabled needs ingress.host." -}}
{{- end -}}
{{- if and $v.monitoring.serviceMonitor.enabled $v.networkPolicy.enabled $v.networkPolicy.apiFrom (not $v.networkPolicy.metricsFrom) -}}
{{- $faults = append $faults "networkPolicy.apiFrom would keep Prometheus from the API. Name it in networkPolicy.metricsFrom." -}}
{{- end -}}
{{- range list
  (list $v.keda.enabled "keda.enabled" "KEDA" "keda.sh/v1alpha1")
  (list $v.monitoring.serviceMonitor.enabled "monitoring.serviceMonitor" "the Prometheus Operator" "monitoring.coreos.com/v1")
  (list $v.monitoring.alerts.enabled "monitoring.alerts" "the Prometheus Operator" "monitoring.coreos.com/v1") -}}
{{- if and (first .) (not ($.Capabilities.APIVersions.Has (last .))) -}}
{{- $faults = append $faults (printf "%s needs %s, which the cluster lacks. Install it first; for helm template, add --api-versions %s." (index . 1) (index . 2) (last .)) -}}
{{- end -}}
{{- end -}}

{{- with $faults }}{{ printf "\n\n%s" (join "\n" .) | fail }}{{ end -}}
