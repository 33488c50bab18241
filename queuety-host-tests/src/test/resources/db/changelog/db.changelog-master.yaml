databaseChangeLog:
  - changeSet:
      id: orders
      author: shop
      changes:
        - sql: CREATE TABLE orders (id BIGINT PRIMARY KEY)
