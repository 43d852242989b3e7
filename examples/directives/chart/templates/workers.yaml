{{- range $name, $worker := .Values.workers }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- toYaml $.Values.labels | nindent 4 }}
data:
  ARGS: {{ join " " $.Values.args | quote }}
  THREADS: {{ quote $worker.threads }}
  TOPICS: {{ join "," $worker.topics | quote }}
  {{- if hasKey $.Values "debugPort" }}
  DEBUG_PORT: {{ quote $.Values.debugPort }}
  {{- end }}
{{- end }}
