-- What only running could tell of a problem's tests. For each test, the reference's result as JSON
-- or the pytest case's name, and the reference's time. A null is no result, or a skipped case.
create table raw.prepared_tests (
    grading_context varchar primary key,
    entries varchar[] not null,
    seconds double[] not null
);
