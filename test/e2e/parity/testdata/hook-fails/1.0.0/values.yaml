outcome: succeed
