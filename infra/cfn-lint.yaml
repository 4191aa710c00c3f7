ignore_checks: []
