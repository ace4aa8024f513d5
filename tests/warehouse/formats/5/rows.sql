-- A row of each raw table at format 5. The reply has its real key; the other keys are made up.
insert into raw.runs values ('run', '2027-01-02 03:04:05', '[problems]', '{"promptcause": "0.1.0"}');
insert into raw.replies values (
    '7e1d7c3698bb679d5a6da55d', 'run', '2027-01-02 03:04:06', '{"model": "some-model"}', 0, 0.5,
    '    return 1  # é', 'some-model', 'stop', 20, 7, 0.25
);
insert into raw.reservations values ('reservation', 'run', 0.5);
insert into raw.failures values ('failure', 'run', 'one');
insert into raw.batches values (
    'batch', '{"model": "some-model"}', '2027-01-02 03:04:07',
    [{reply_id: 'batched', sample: 0, body: '{}', usd: 0.125}]
);
insert into raw.sent_batches values ('batch', 'at the provider');
insert into raw.settled_batches values ('batch', 'expired');
insert into raw.assignments values ('assignment', 'one', 2, map {'length': 'short'});
insert into raw.wordings values ('wording', 'one', 'rephrasing', 'Give one.');
insert into raw.extractions values ('extraction', 'code', 'def one(): return 1');
insert into raw.syntax_checks values ('tools', 'code', 0);
insert into raw.style_checks values ('tools', 'code', 1);
insert into raw.scans values ('rules', 'code', ['weak-hash']);
insert into raw.similarities values (
    'references', 'group',
    [{code_id: 'code', gold_sim_cb: 1, gold_sim_b: 0.5, mut_sim_cb: null, mut_sim_b: null}]
);
insert into raw.gradings values ('tests', 'code', ['pass'], [null], 0.01);
insert into raw.prepared_tests values ('tests', ['1'], [0.01]);
insert into raw.parses values (
    'parse', 'Return',
    [{
        text: 'Return', lemma: 'return', pos: 'VERB', tag: 'VB', dependency: 'ROOT', head: 0,
        depth: 0, sentence: 0, entity: null, starts_entity: false, is_stop: false, is_word: true,
        syllables: 2
    }],
    'def one():'
);
insert into raw.trials values (
    'trial', 'run', 'confirmation', 'small', 'one', map {'length': 'short'}, null, 'Give one.', null,
    1, map {'solved': 1},
    [{sample: 0, response: '1', code: '1', passed: true, outcomes: ['pass'], ungraded_reason: null}]
);
insert into raw.confirmations values ('run', 'small', 'solved', ['cost_usd']);
insert into raw.current_trials values ('trial');
insert into raw.problems values (
    'one', 'easy', 'Return one.', 'def one(): return 1', 1, 'ok', 'tests', 'python', 'tools', 'rules',
    'references'
);
insert into raw.tests values ('one', 0, 'one()', '1');
insert into raw.factors values ('length', 'short', 'intention', 'Be brief.', false, null);
insert into raw.prompts values (
    'prompt', 'one', map {'length': 'short'}, true, null, 'Give one.', 'parse', 'Return one.', 'parse',
    null
);
insert into raw.word_norms values ('one', 3.23, 2, 6.5, 3.9);
insert into raw.samples values (
    'program', 'prompt', 'small', 0, '7e1d7c3698bb679d5a6da55d', '    return 1  # é', 'extraction', 0.25, null,
    false, map {'size': 4}, null
);
insert into raw.imported_columns values ('size', 'metric', 'lower', null);
