services:
  storefront:
    build: storefront
    ports: ["3000:3000"]
    environment:
      KITCHEN_URL: http://kitchen:5000
      REDIS_URL: redis://redis
  kitchen:
    build: kitchen
    environment:
      REDIS_URL: redis://redis
  redis:
    image: redis:7
