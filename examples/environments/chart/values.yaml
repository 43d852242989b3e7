content: Hello
cacheMegabytes: 1
footer: ""
