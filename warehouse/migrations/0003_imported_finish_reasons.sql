-- How an imported reply ended, if its file says. Our own replies have this in raw.replies.
alter table raw.samples add column imported_finish_reason varchar;
