CREATE TABLE payroll (region TEXT, team TEXT, year INTEGER, cents INTEGER);
INSERT INTO payroll VALUES
  ('east', 'warehouse', 2024, 5200000),
  ('east', 'warehouse', 2025, 5400000),
  ('west', 'support',   2025, 4100000);
