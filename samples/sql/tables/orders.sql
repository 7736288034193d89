CREATE TABLE orders (region TEXT, product TEXT, year INTEGER, units INTEGER, cents INTEGER, status TEXT);
INSERT INTO orders VALUES
  ('east', 'mug',    2024, 10,  9000, 'paid'),
  ('east', 'lamp',   2025,  2,  8000, 'paid'),
  ('east', 'kettle', 2025,  9, 27000, 'canceled'),
  ('west', 'mug',    2025, 20, 18000, 'paid'),
  ('west', 'lamp',   2024,  1,  4000, 'paid'),
  ('west', 'kettle', 2025,  1,  3000, 'paid');
