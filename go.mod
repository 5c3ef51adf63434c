module github.com/tatonne/tatonne

go 1.26.0
