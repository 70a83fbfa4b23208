module visits

go 1.25

require cloud.google.com/go/bigtable v1.60.1
