{{ include "workload" (list "rollme" (randAlphaNum 5)) }}
