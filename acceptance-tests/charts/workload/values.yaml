image: example.test/web:1
greeting: hello
# Each of these adds an object when it is set.
extra: ""
claim: ""
jobImage: ""
hookImage: ""
