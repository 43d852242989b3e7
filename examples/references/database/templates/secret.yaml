apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  {{- $existing := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
  password: {{ dig "data" "password" (randAlphaNum 24 | b64enc) $existing }}
