apiVersion: v2
name: pagemill
description: Turns documents into Markdown and JSON, a page at a time, on as many GPUs as you have
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
