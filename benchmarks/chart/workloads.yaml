{{- range $name, $component := .Values.components }}
{{- $this := dict "root" $ "name" $name }}
---
apiVersion: v1
kind: ConfigMap
{{ include "metadata" $this }}
data: {{- include "settings" $this | indent 2 }}
---
apiVersion: v1
kind: Service
{{ include "metadata" $this }}
spec:
  selector: {{- include "selector" $this | nindent 4 }}
  ports:
    {{- range $port, $number := $component.ports }}
    - {name: {{ $port }}, port: {{ int $number }}}
    {{- end }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "metadata" $this }}
spec:
  replicas: {{ $component.replicas }}
  selector:
    matchLabels: {{- include "selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" $this | nindent 8 }}
      annotations:
        checksum/settings: {{ include "settings" $this | sha256sum }}
    spec:
      serviceAccountName: {{ include "name" $this }}
      containers:
        - name: {{ $name }}
          image: {{ with $component.image }}{{ printf "%s/%s:%s" .registry .repository .tag | quote }}{{ end }}
          envFrom:
            - configMapRef: {name: {{ include "name" $this }}}
          {{- pick $component "resources" "securityContext" | toYaml | nindent 10 }}
{{- end }}
