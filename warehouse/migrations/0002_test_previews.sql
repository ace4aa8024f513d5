-- The start of each test's input and expected output, for people to read. Each run replaces it.
create table raw.tests (
    problem_id varchar not null,
    test_index integer not null,
    input varchar not null,
    expected varchar
);
