# Simulated by ../simulate.py, with fleet_rate = 1.5, shape = 3.
machines <- 12
years <- c(1.9, 5.5, 6.3, 10, 4.1, 12, 5.1, 1.2, 12, 1.4, 7.2, 10.3)
failures <- c(7, 9, 23, 5, 3, 31, 4, 0, 34, 1, 4, 16)
