scripts:
- db.tables(db_url="sqlite:///data/shop.db")
- '[db.tables(db_url="sqlite:///data/shop.db", filter="USER"), db.tables(db_url="sqlite:///data/shop.db", filter="USER", ignore_case=True)]'
- db.schema(table_names=["users", "orders"], db_url="sqlite:///data/shop.db")
- db.schema(table_names=["absent"], db_url="sqlite:///data/shop.db")
- db.query(sql="select * from users order by id", db_url="sqlite:///data/shop.db")
- 'db.query(sql="select * from orders where total > :least", db_url="sqlite:///data/shop.db", params={"least": 6, "unused": 1})'
- 'db.query(sql="select id from users where name = :name", db_url="sqlite:///data/shop.db", params={"name": "x'' or ''1''=''1"})'
- db.query(sql="select 9007199254740993 as big, 2.0 as whole", db_url="sqlite:///data/shop.db")
- run: db.query(sql="select ':text' as colon", db_url="sqlite:///data/shop.db")
  why: [db-colon]
  onetool:
    returns: |-
      Error: (sqlalchemy.exc.InvalidRequestError) A value is required for bind parameter 'text'
      [SQL: select '?' as colon]
      [parameters: [{}]]
      (Background on this error at: https://sqlalche.me/e/21/cd3x)
  pegboard: {returns: {rows: [{colon: ':text'}], row_count: 1, truncated: false}}
- run: db.query(sql="select x'00ff' as bytes", db_url="sqlite:///data/shop.db")
  why: [db-values]
  onetool: {returns: {rows: [{bytes: b'\x00\xff'}], row_count: 1, truncated: false}}
  pegboard: {returns: {rows: [{bytes: AP8=}], row_count: 1, truncated: false}}
- run: db.query(sql="select users.id, orders.id from users join orders on user_id = users.id where orders.id = 2", db_url="sqlite:///data/shop.db")
  why: [db-columns]
  onetool: {returns: {rows: [{id: 2}], row_count: 1, truncated: false}}
  pegboard: {returns: {rows: [{id: 1, id_2: 2}], row_count: 1, truncated: false}}
- run: |-
    found = db.query(sql="with recursive n(i) as (select 1 union all select i + 1 from n where i < 100) select i from n", db_url="sqlite:///data/shop.db")
    [len(found["rows"]), found["row_count"], found["truncated"]]
  why: [db-rows]
  onetool: {returns: [40, 100, true]}
  pegboard: {returns: [100, 100, false]}
- 'db.query(sql="insert into users (id, name) values (:id, :name)", db_url="sqlite:///data/shop.db", params={"id": 3, "name": "Bo"})'
- db.query(sql="update users set score = 2 returning id", db_url="sqlite:///data/shop.db")
- db.query(sql="delete from orders where id = 9", db_url="sqlite:///data/shop.db")
- db.query(sql="create table more (id integer)", db_url="sqlite:///data/shop.db")
- run: db.tables(db_url="sqlite:///absent.db")
  why: [db-missing]
  onetool: {returns: [], ./absent.db: [BEGIN TRANSACTION;, COMMIT;]}
  pegboard: {raises: absent.db does not exist}
- run: db.query(sql="select * from absent", db_url="sqlite:///data/shop.db")
  fails: no such table
- run: db.query(sql="select 1; select 2", db_url="sqlite:///data/shop.db")
  fails: statement
- run: db.query(sql="select :absent", db_url="sqlite:///data/shop.db")
  fails: absent
- run: db.tables(db_url="not an address")
  fails: db_url
- run: db.tables(db_url=POSTGRESQL)
  why: [db-order]
  onetool: {returns: [users, orders]}
  pegboard: {returns: [orders, users]}
- db.schema(table_names=["users", "orders"], db_url=POSTGRESQL)
- db.query(sql="select * from users order by id", db_url=POSTGRESQL)
- run: 'db.query(sql="select * from orders where total > :least", db_url=POSTGRESQL, params={"least": 6})'
  why: [db-values]
  onetool: {returns: {rows: [{id: 1, user_id: 1, total: Decimal('19.99'), placed: '2024-01-02'}], row_count: 1, truncated: false}}
  pegboard: {returns: {rows: [{id: 1, user_id: 1, total: '19.99', placed: '2024-01-02'}], row_count: 1, truncated: false}}
- db.query(sql="select count(*) as n, sum(user_id) as total, 9007199254740993 as big from orders", db_url=POSTGRESQL)
- 'db.query(sql="select id from users where name = :name", db_url=POSTGRESQL, params={"name": "Zoë"})'
- |-
  added = db.query(sql="insert into users (id, name) values (:id, :name)", db_url=POSTGRESQL, params={"id": 3, "name": "O'Neil"})
  found = db.query(sql="select name from users where id = 3", db_url=POSTGRESQL)
  [added, found, db.query(sql="delete from users where id = 3", db_url=POSTGRESQL)]
- db.query(sql="update users set name = name where id = 1", db_url=POSTGRESQL)
- '[db.query(sql=sql, db_url=POSTGRESQL) for sql in ("create table more (id integer)", "drop table more")]'
- run: db.query(sql="select * from absent", db_url=POSTGRESQL)
  fails: absent
- db.tables(db_url=MARIADB)
- db.schema(table_names=["users", "orders"], db_url=MARIADB)
- db.query(sql="select * from users order by id", db_url=MARIADB)
- run: 'db.query(sql="select * from orders where total > :least", db_url=MARIADB, params={"least": 6})'
  why: [db-values]
  onetool: {returns: {rows: [{id: 1, user_id: 1, total: Decimal('19.99'), placed: '2024-01-02'}], row_count: 1, truncated: false}}
  pegboard: {returns: {rows: [{id: 1, user_id: 1, total: '19.99', placed: '2024-01-02'}], row_count: 1, truncated: false}}
- run: db.query(sql="select count(*) as n, sum(user_id) as total, 9007199254740993 as big from orders", db_url=MARIADB)
  why: [db-values]
  onetool: {returns: {rows: [{n: 2, total: Decimal('2'), big: 9007199254740993}], row_count: 1, truncated: false}}
  pegboard: {returns: {rows: [{n: 2, total: 2, big: 9007199254740993}], row_count: 1, truncated: false}}
- 'db.query(sql="select id from users where name = :name", db_url=MARIADB, params={"name": "Zoë"})'
- |-
  added = db.query(sql="insert into users (id, name) values (:id, :name)", db_url=MARIADB, params={"id": 3, "name": "O'Neil"})
  found = db.query(sql="select name from users where id = 3", db_url=MARIADB)
  [added, found, db.query(sql="delete from users where id = 3", db_url=MARIADB)]
- db.query(sql="update users set name = name where id = 1", db_url=MARIADB)
- run: '[db.query(sql=sql, db_url=MARIADB) for sql in ("create table more (id integer)", "drop table more")]'
  why: [db-definition]
  onetool: {returns: [{success: true, rows_affected: 0, message: 0 rows affected}, {success: true, rows_affected: 0, message: 0 rows affected}]}
  pegboard: {returns: [{success: true, rows_affected: -1, message: -1 rows affected}, {success: true, rows_affected: -1, message: -1 rows affected}]}
- run: db.query(sql="select * from absent", db_url=MARIADB)
  fails: absent
