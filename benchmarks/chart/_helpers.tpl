{{- /* Each takes (dict "root" $ "name" NAME). */}}

{{- define "name" -}}
{{ printf "%s-%s" .root.Release.Name .name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "selector" -}}
app.kubernetes.io/instance: {{ .root.Release.Name }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "labels" -}}
{{- $chart := dict "helm.sh/chart" (printf "%s-%s" .root.Chart.Name .root.Chart.Version) }}
{{- merge (include "selector" . | fromYaml) $chart .root.Values.labels | toYaml }}
{{- end }}

{{- define "metadata" -}}
metadata:
  name: {{ include "name" . }}
  labels: {{- include "labels" . | nindent 4 }}
{{- end }}

{{- define "settings" -}}
{{- range $key, $value := (get .root.Values.components .name).settings }}
{{ $key | snakecase | upper }}: {{ ternary (tpl $value $.root) $value (contains "{{" $value) | quote }}
{{- end }}
{{- end }}
