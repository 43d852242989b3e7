(append)args: [--log-format=json]
(replace)labels: { team: shop }
(delete)debugPort:

kinds:
  queue:
    threads: 4
    topics: [control]

workers:
  orders:
    (templates): [kinds.queue]
    topics: [orders]
  mail:
    (templates): [kinds.queue]
    threads: 1
