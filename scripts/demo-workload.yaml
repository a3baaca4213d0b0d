# The demo's workload: two web servers behind a Service. The image is in the folder that `./dev artifacts` makes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hello
spec:
  replicas: 2
  selector:
    matchLabels: {app: hello}
  template:
    metadata:
      labels: {app: hello}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: slipway.test/busybox:latest
          imagePullPolicy: IfNotPresent
          command: [sh, -c, 'echo "Hello from $(hostname)" >/index.html; exec httpd -f -p 8080 -h /']
---
apiVersion: v1
kind: Service
metadata:
  name: hello
spec:
  selector: {app: hello}
  ports:
    - {port: 80, targetPort: 8080}
