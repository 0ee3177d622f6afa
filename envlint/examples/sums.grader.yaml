target: 'sums.py:accuracy + 0.2*boxed'
data: sums.csv
