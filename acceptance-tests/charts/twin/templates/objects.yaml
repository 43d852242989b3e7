{{- /* Renders each `body`. One that is made `once` is left out if it exists, as charts do with a drawn password. */}}
{{- range .Values.objects }}
{{- if not (and .once (lookup .body.apiVersion .body.kind $.Release.Namespace .body.metadata.name)) }}
---
{{ toYaml .body }}
{{- end }}
{{- end }}
