"""The knowledge graph. Links are kept by mention; the views put in the project and the partner's CIK as then known."""

from edgar_assets.store.schema import Column, Stage, Table, View
from edgar_assets.store.tables.columns import ACCESSION, COMPANY_ID, FILED_AT
from edgar_assets.store.tables.projects.extraction import EXTRACTED, MENTION_ID
from edgar_assets.store.tables.projects.resolution import PROJECT_ID

LINKED = Stage("knowledge_graph", unit="company_id", inputs=(EXTRACTED,))

NODE_ID = Column("node_id", "VARCHAR", "The node's type, a colon and its key, such as company:320193.")
NODE_TYPE = Column("node_type", "VARCHAR", "company, project, place, partner, technology or industry.")
LABEL = Column("label", "VARCHAR", "The node's name.")
COORDINATES = (
    Column("latitude", "DOUBLE", "Of a town that GeoNames lists."),
    Column("longitude", "DOUBLE", "Of a town that GeoNames lists."),
)
RELATION = Column("relation", "VARCHAR", "undertakes, located_in, has_partner, uses or in_industry.")

MENTION_LINKS = Table(
    name="mention_links",
    description="One row per mention and thing that it names: its company, industry, place, partners and technologies.",
    stage=LINKED,
    key=("mention_id", "node_id"),
    references={("mention_id",): "extracted_mentions"},
    made_from=("accession",),
    columns=(MENTION_ID, RELATION, NODE_ID, NODE_TYPE, LABEL, *COORDINATES, COMPANY_ID, FILED_AT, ACCESSION),
)


def _legal_name(column: str) -> str:
    """A name without case, punctuation or EDGAR's /DE/, with its legal form spelled one way."""
    name = rf"regexp_replace(replace(lower({column}), '&', ' and '), '^the |\s*/\w+/?$|[.''’]', '', 'g')"
    name = f"trim(regexp_replace({name}, '[^a-z0-9]+', ' ', 'g'))"
    return rf"regexp_replace({name}, ' (?:(corp)oration|(inc)orporated|(co)mpany|(l)imi(t)e(d))$', ' \1\2\3\4\5\6')"


# A partner is a company only if its whole name, legal form included, has been used by one CIK and no other.
PROJECT_LINKS = View(
    name="project_links",
    description="One row per mention and thing that it names, with the mention's project and any partner's CIK.",
    key=("mention_id", "relation", "node_id"),
    columns=(
        MENTION_ID,
        PROJECT_ID,
        RELATION,
        NODE_ID,
        NODE_TYPE,
        LABEL,
        *COORDINATES,
        COMPANY_ID,
        ACCESSION,
        FILED_AT,
    ),
    sql=f"""
        with registrants as (
            select {_legal_name("name")} as legal_name, min(cik) as cik
            from (select distinct name, cik from filing_parties where cik is not null and role <> 'reporting_owner')
            group by 1 having count(distinct cik) = 1 and contains(legal_name, ' ')
        ),
        partners as (
            select label, cik from (select distinct label from mention_links where node_type = 'partner')
            join registrants on legal_name = {_legal_name("label")}
        )
        select
            link.* exclude (accession) replace (
                coalesce('company:' || partners.cik, node_id) as node_id,
                if(partners.cik is null, node_type, 'company') as node_type
            ),
            project_id, mention.accession
        from mention_links link
        join (
            select mention_id, project_id, accession from project_mentions semi join projects using (project_id)
        ) mention using (mention_id)
        left join partners on node_type = 'partner' and partners.label = link.label
    """,
)

KG_NODES = View(
    name="kg_nodes",
    description="One row per company, project, place, partner, technology or industry in the knowledge graph.",
    key=("node_id",),
    columns=(
        NODE_ID,
        NODE_TYPE,
        LABEL,
        Column("cik", "BIGINT", "Of a company."),
        *COORDINATES,
        Column("aliases", "VARCHAR[]", "Every name under which the node has appeared."),
    ),
    sql="""
        select
            node_id, node_type,
            first(label order by relation = 'has_partner', filed_at desc nulls last, label) as label,
            if(node_type = 'company', try_cast(node_id[9:] as bigint), null) as cik,
            max(latitude) as latitude, max(longitude) as longitude, list_sort(list(distinct label)) as aliases
        from project_links group by node_id, node_type
        union all
        select 'project:' || project_id, 'project', title, null, latitude, longitude, [title] from projects
    """,
)

KG_EDGES = View(
    name="kg_edges",
    description="One row per relation between two nodes, with the earliest mention that states it.",
    key=("source_id", "relation", "target_id"),
    references={("mention_id",): "extracted_mentions"},
    columns=(
        Column("source_id", "VARCHAR", "The node_id of the company or project that the edge leaves."),
        RELATION,
        Column("target_id", "VARCHAR", "The node_id that it reaches."),
        Column("mentions", "INTEGER", "How many mentions state it."),
        MENTION_ID._replace(description="The earliest of them."),
        ACCESSION,
        FILED_AT,
    ),
    sql="""
        with stated as (
            select
                if(relation in ('undertakes', 'in_industry'), 'company:' || company_id, 'project:' || project_id)
                    as source_id,
                if(relation = 'undertakes', 'project:' || project_id, node_id) as target_id,
                relation, mention_id, accession, filed_at
            from project_links
        )
        select *, count(*) over (partition by source_id, relation, target_id) as mentions from stated
        qualify row_number() over (
            partition by source_id, relation, target_id order by filed_at nulls last, accession, mention_id
        ) = 1
    """,
)
