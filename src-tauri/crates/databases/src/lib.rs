//! Queries SQLite, PostgreSQL and MySQL.
