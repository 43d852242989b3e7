apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ get (dict "small" 1 "large" 2) .Values.size }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: web
          image: {{ .Values.image }}
          env:
            - name: LOG_LEVEL
              value: {{ ternary "debug" "info" .Values.debug }}
            {{- range $name, $value := .Values.env }}
            - name: {{ $name }}
              value: {{ quote $value }}
            {{- end }}
