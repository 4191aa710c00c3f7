ignore_checks:
  - W3005 # The CDK makes every function depend on its role, which GetAtt already implies.
