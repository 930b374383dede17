-- One row is a file that was taken into a project's store.
FROM ref('in_pulls')
