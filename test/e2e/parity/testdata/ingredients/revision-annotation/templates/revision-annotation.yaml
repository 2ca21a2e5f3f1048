{{ include "workload" (list "by-revision" .Release.Revision) }}
