kinds:
  service:
    host: '{{ unitName . }}.{{ .Values.domain }}'

units:
  cart: { (templates): [kinds.service] }
  search: { (templates): [kinds.service] }

hosts: |
  {{- $hosts := list }}
  {{- range .Values.units }}{{ $hosts = append $hosts .host }}{{ end }}
  {{- $hosts | preserveType }}

session: '{{ randAlphaNum 32 }}'
header: 'Bearer {{ eval "session" }}'
deployedAs: 'revision {{ .Release.Revision }} at {{ now | unixEpoch }}'

# This text is for Prometheus.
(raw)alert: '{{ $labels.instance }} is down'
