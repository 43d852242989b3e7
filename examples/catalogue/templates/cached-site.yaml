# A web site with a cache of its own.
name: cached-site
charts:
  - name: {{ inputs.team }}-cache
    chart: ./charts/cache
    values:
      - password: {{ inputs.cache_password }}
  - name: {{ inputs.team }}-web
    chart: ./charts/web
    values:
      - size: {{ inputs.size }}
        debug: {{ inputs.debug }}
        env:
          CACHE_HOST: {{ inputs.team }}-cache
inputs:
  - name: team
    type: string
    label: Team name
    immutable: true
  - name: size
    type: select
    label: Size
    options: [small, large]
    default: small
  - name: debug
    type: checkbox
    label: Verbose logs
    default: false
  - name: cache_password
    type: string
    label: Cache password
