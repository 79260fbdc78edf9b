{# Applied to every mart with the key that its declaration gives. #}
{% test unique_key(model, columns) %}
    select {{ columns | join(", ") }}, count(*) as copies from {{ model }} group by all having copies > 1
{% endtest %}
