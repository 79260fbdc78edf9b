"""The query that gives each chunk its citation, and the labels by which filters find it."""

# An Item also labels the chunks that it shares a heading with or points to.
LABELLED_CHUNKS = r"""
    with parties as (
        select accession, list('company:' || cik) as party_labels from filing_parties where cik is not null group by all
    ),
    places as (
        select accession, part, item, topic, unnest(coalesce(spans, []) || coalesce(targets, []), recursive := true)
        from filing_sections where item is not null
    ),
    items as (
        select c.document_id, c.chunk_idx,
            flatten(list(['item:' || upper(p.item), 'item:' || p.part || '-' || upper(p.item), 'item:' || p.topic]))
                as item_labels
        from filing_chunks c join places p on c.document_id = p.document_id
            and (c.char_start + c.char_end) // 2 between p.char_start and p.char_end
        group by all
    )
    select c.*, c.document_id || '|' || c.chunk_idx as id, f.company_id, f.company_name, f.period_end,
        d.type as document_type, d.source_url as source_document_url, f.source_url as source_filing_url,
        epoch_us(c.filed_at) as filed_us,
        list_distinct(coalesce(party_labels, []) || coalesce(item_labels, []) || [
            'company:' || f.company_id,
            'item:' || upper(c.item),
            'filed:' || strftime(timezone('America/New_York', c.filed_at), '%Y-%m-%d'),
            'filed:' || strftime(timezone('America/New_York', c.filed_at), '%Y-%m'),
            'filed:' || strftime(timezone('America/New_York', c.filed_at), '%Y'),
            'form:' || regexp_replace(upper(f.form), '[ -]', '', 'g'),
            'type:' || regexp_replace(upper(d.type), '[ -]', '', 'g'),
            'type:' || regexp_extract(regexp_replace(upper(d.type), '[ -]', '', 'g'), '^EX\d+')
        ]) as labels
    from filing_chunks c
    join filings f using (accession)
    join documents d on d.document_id = c.document_id
    left join parties on parties.accession = c.accession
    left join items on (items.document_id, items.chunk_idx) = (c.document_id, c.chunk_idx)
"""
