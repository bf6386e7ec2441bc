gateway:
  address: 192.168.10.2
  writers: [192.168.10.5]
