# A web site by itself.
name: site
charts:
  - name: {{ inputs.team }}-web
    chart: ./charts/web
inputs:
  - name: team
    type: string
    label: Team name
    immutable: true
